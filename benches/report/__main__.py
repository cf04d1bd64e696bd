"""The command line, which benches/run uses."""

import argparse
import sys
from pathlib import Path

from . import against, documents, terminal

parser = argparse.ArgumentParser(prog="python3 -m report")
commands = parser.add_subparsers(dest="command", required=True)
commands.add_parser("cases", help="print a line for each case on standard input")
commands.add_parser("cohorts", help="print a line for each cohort on standard input")
against_parser = commands.add_parser("against", help="print a race of two builds on standard input")
against_parser.add_argument("--cases", action="store_true", help="with a line for each case")
commands.add_parser("docs", help="write the tables and the chart").add_argument("results", type=Path)
commands.add_parser("section", help="put standard input in a section of the page").add_argument("name")
arguments = parser.parse_args()

if arguments.command == "docs":
    documents.write(arguments.results)
elif arguments.command == "section":
    documents.replace_sections(documents.DOCS / "performance.md", {arguments.name: sys.stdin.read()})
elif arguments.command == "against":
    against.show(sys.stdin, every_case=arguments.cases)
else:
    terminal.show(sys.stdin, every_case=arguments.command == "cases")
