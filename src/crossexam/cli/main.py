"""The command line: init, check, predict, copy, preview and publish."""

import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

from crossexam.build.console import plain_errors
from crossexam.cli import predict
from crossexam.cli.check import add_arguments


def parser() -> ArgumentParser:
    top = ArgumentParser(prog="crossexam", description="Cross-examine regression models.")
    commands = top.add_subparsers(dest="command", required=True)

    about = "Check and compare regressions on a data file, and write a report."
    check = commands.add_parser("check", help=about, description=about)
    add_arguments(check)

    about = "Predict new rows from the models that `check` fitted, and print a CSV table."
    predict.add_arguments(commands.add_parser("predict", help=about, description=about))

    about = "Start your own copy of the course."
    init = commands.add_parser("init", help=about, description=about)
    init.add_argument("folder", type=Path, help="files that are already there are kept")

    about = "Copy sections of a page into this course's templates/, to reword them."
    copy = commands.add_parser("copy", help=about, description=about)
    copy.add_argument("template", help="such as week11")
    copy.add_argument("blocks", nargs="+", metavar="block", help="such as goals")

    about = "Show a page in a browser, and rebuild it each time you save a file."
    preview = commands.add_parser("preview", help=about, description=about)
    preview.add_argument("page", nargs="?", help="such as week11; default: the first")
    preview.add_argument("--port", type=int, default=0, help="default: any that is free")
    preview.add_argument(
        "--no-browser", dest="browser", action="store_false", help="only print the address"
    )

    about = "Put this folder's reports/ on the gh-pages branch of a git remote."
    publish = commands.add_parser("publish", help=about, description=about)
    publish.add_argument("--remote", default="origin", help="default: origin")
    publish.add_argument(
        "--into", default="", metavar="FOLDER", help="a folder of the site; default: its top"
    )
    return top


def main() -> None:
    arguments = vars(parser().parse_args())
    command = arguments.pop("command")
    try:
        with plain_errors():
            import_module(f"crossexam.cli.{command}").run(**arguments)
    except KeyboardInterrupt:
        sys.exit(130)
