"""`fuzzy-server`."""

import logging
import signal
import time
from contextlib import ExitStack, closing
from typing import NoReturn

from fuzzy_engine import locations
from fuzzy_engine.listing import check_readable
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import FuzzyError
from fuzzy_protos.queries import StatusRequest
from fuzzy_protos.terminal import NoticeHandler, ProgressBar, counted
from fuzzy_server.settings import Settings, parse_settings

log = logging.getLogger(__name__)

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_HEALTH_SECONDS = 0.1


def main() -> int:
    for package in ("fuzzy_actors", "fuzzy_server"):
        logging.getLogger(package).addHandler(NoticeHandler("fuzzy-server"))
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        _serve(parse_settings())
    except KeyboardInterrupt:
        return 0
    except FuzzyError as error:
        log.error("%s", error)
        return 2


def _serve(settings: Settings) -> NoReturn:
    # These take a second to import, which `--help` and a mistyped flag need not wait for.
    from fuzzy_actors.cluster import embedded_cluster
    from fuzzy_server.coordinator import Coordinator
    from fuzzy_server.listener import Listener, claim_address
    from fuzzy_server.store import Store
    from fuzzy_server.upkeep import Upkeep

    corpus = settings.corpus
    if corpus.path:
        check_readable(corpus.path)
    ip = claim_address(settings.host, settings.port)
    with ExitStack() as stack:
        store = Store(locations.data_folder(corpus), shareable=not corpus.data_dir)
        stack.callback(store.close)
        with ProgressBar("Starting Ray") as progress:
            _handle_stop_signals()
            stack.enter_context(embedded_cluster())
            _handle_stop_signals()  # again, as Ray installs its own
            from fuzzy_actors.ray_shards import RayShards

            shards = RayShards(settings.shards)
            coordinator = stack.enter_context(closing(Coordinator(corpus, shards, store)))
            listener = stack.enter_context(closing(Listener(coordinator, ip, settings.port)))
            coordinator.library.open(progress)
            stack.callback(
                Upkeep(coordinator.library, corpus.path if settings.watch else None).close
            )
            while not coordinator.ready():
                time.sleep(_HEALTH_SECONDS)
        status = coordinator.status(StatusRequest(), Deadline())
        log.info(
            "serving %s (%s) from %s",
            counted(status.documents, "document"),
            counted(status.words, "word"),
            counted(settings.shards, "shard"),
        )
        log.info("added documents are kept in %s", store.folder.parent)
        listener.set_ready(True)
        print(f"ready on {listener.address}", flush=True)
        while True:
            time.sleep(_HEALTH_SECONDS)
            listener.set_ready(coordinator.ready())


def _handle_stop_signals() -> None:
    def stop(*_frame: object) -> None:
        for number in _STOP_SIGNALS:  # a second signal must not cut the clean-up short
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # under nohup
            signal.signal(number, stop)
