# Writes the file INPUT to OUTPUT as the C array NAME, with its length in NAME_size. A zero follows.
file(READ "${INPUT}" bytes HEX)
string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
file(WRITE "${OUTPUT}"
     "#include <stddef.h>\nconst unsigned char ${NAME}[] = {\n${bytes}0};\n"
     "const size_t ${NAME}_size = sizeof ${NAME} - 1;\n")
