def choose(what: str, name: str, choices: dict[str, int]) -> int:
    if name not in choices:
        raise ValueError(f"{what} is {name!r}: it must be one of {', '.join(choices)}")
    return choices[name]
