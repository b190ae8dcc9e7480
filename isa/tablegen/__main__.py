"""python3 -m tablegen TABLES OUTPUT.cpp"""

import sys
from pathlib import Path

from .emit import source
from .syntax import TableError
from .tables import Tables


def main() -> None:
    folder, output = map(Path, sys.argv[1:])
    try:
        tables = Tables(folder)
        tables.check()
        text = source(tables)
    except TableError as error:
        sys.exit(f"error: {error}")
    output.write_text(text)


main()
