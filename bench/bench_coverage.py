"""How often the 95% intervals hold the true ratio at every one of 500 looks, in simulation."""

from harness import output_of, print_headings, print_row, program, scaled


def main() -> None:
    print_headings("Simulated noise", "`ratio` covered", "`mean_ratio` covered")
    for line in output_of(program("coverage"), scaled(500)).splitlines():
        noise, *shares = line.split()
        print_row(noise, *(f"{float(share):.1%}" for share in shares))


if __name__ == "__main__":
    main()
