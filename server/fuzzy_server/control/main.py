"""`fuzzy-corpus`: what is done to a served corpus as a whole."""

import argparse

from fuzzy_engine.sources.corpus import Corpus, to_path
from fuzzy_formats.programs import exit_status
from fuzzy_formats.terminal import ArgumentParser, counted


def main() -> int:
    return exit_status("fuzzy-corpus", _run)


def _run() -> None:
    parser = ArgumentParser("fuzzy-corpus", description="Look after a served corpus.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    stop = commands.add_parser("stop", help="end a corpus's actors; what is stored stays")
    stop.add_argument("dir", nargs="?", metavar="DIR", help="as the servers were given it")
    stop.add_argument("--data-dir", type=to_path, metavar="D", help="likewise")
    stop.add_argument("--ray-address", required=True, metavar="A", help="the head's HOST:PORT")
    stop.set_defaults(run=_stop)
    arguments = parser.parse_args()
    arguments.run(arguments)


def _stop(arguments: argparse.Namespace) -> None:
    from fuzzy_actors.cluster import joined_cluster

    path = None if arguments.dir is None else to_path(arguments.dir)
    with joined_cluster(arguments.ray_address):
        from fuzzy_server.control.appointing import take_down

        ended = take_down(Corpus(path, data_dir=arguments.data_dir))
    print(f"ended {counted(ended, 'actor')}")
