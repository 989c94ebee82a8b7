"""The command line, which comes with the package."""

import os
import sys

from ._cluster import PROGRAM


def main() -> None:
    os.execv(PROGRAM, [str(PROGRAM), *sys.argv[1:]])


if __name__ == "__main__":
    main()
