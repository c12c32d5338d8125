"""Finds or starts a corpus's controller, and replaces one that has other settings."""

import logging
import random
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from fuzzy_actors.cluster import ACTOR_ENVIRONMENT, named_actors, worker_nodes
from fuzzy_core.errors import InvalidInputError, UnavailableError
from fuzzy_documents.corpus import Corpus
from fuzzy_engine.storage import locations
from fuzzy_server.control.controller import CONTROLLER_ACTOR
from fuzzy_server.control.news import CONTROLLER, Plan, release

log = logging.getLogger(__name__)

_PREFIX = "fuzzygrid "
_PATIENCE_SECONDS = 10.0


def namespace_of(corpus: Corpus) -> str:
    """Give the Ray namespace of a corpus's actors. Servers with the same data folder share it."""
    return f"{_PREFIX}{locations.data_folder(corpus)}"


def find_or_make(plan: Plan, shunned: Collection[str]) -> Any:
    """Give the corpus's controller, starting one if need be. None if there is no worker yet.

    It runs on a worker, because the head may lack the storage and front ends come and go.
    """
    try:
        return ray.get_actor(CONTROLLER, plan.namespace)
    except ValueError:
        nodes = worker_nodes().keys()
    if not nodes:
        return None
    node = random.choice([*(nodes - set(shunned) or nodes)])
    return CONTROLLER_ACTOR.options(
        name=CONTROLLER,
        namespace=plan.namespace,
        lifetime="detached",
        get_if_exists=True,
        runtime_env=ACTOR_ENVIRONMENT,
        scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=False),
    ).remote(plan)


def impose(plan: Plan) -> int | None:
    """Kill the running controller if its settings differ from `plan`.

    The server that starts last decides, so that a rolling update can change the flags. If the
    controller stays, this returns how many front ends follow it; otherwise None.
    """
    try:
        controller = ray.get_actor(CONTROLLER, plan.namespace)
        version, followers = _ask(controller.describe)
        old = version == release() and _ask(controller.plan)
    except (ValueError, RayError):
        return None
    if old == plan:
        return int(followers)
    if followers and not (old and old.corpus.analyzer == plan.corpus.analyzer):
        difference = f"the analyzer {old.corpus.analyzer}" if old else f"release {version}"
        raise InvalidInputError(f"other servers serve this corpus with {difference}; stop them")
    log.info("the corpus was served with other settings, so its controller is replaced")
    if old:
        ray.kill(controller)
    else:
        _end_actors(plan.namespace)
    return None


def take_down(corpus: Corpus) -> int:
    """Kill the actors of a corpus that has no front ends left, and return how many there were."""
    namespace = namespace_of(corpus)
    with suppress(ValueError, RayError):
        _, followers = _ask(ray.get_actor(CONTROLLER, namespace).describe)
        if followers:
            raise UnavailableError("its servers would bring it back; stop them first")
    if ended := _end_actors(namespace):
        return ended
    spaces = {each["namespace"] for each in ray.util.list_named_actors(all_namespaces=True)}
    served = sorted(each.removeprefix(_PREFIX) for each in spaces if each.startswith(_PREFIX))
    others = f"those of {', '.join(served)}" if served else "none"
    raise InvalidInputError(
        f"no corpus with the data of {namespace.removeprefix(_PREFIX)} is served; it has {others}"
    )


def _ask(method: Any) -> Any:
    return ray.get(method.remote(), timeout=_PATIENCE_SECONDS)


def _end_actors(namespace: str) -> int:
    """Kill every actor in `namespace`, and return how many there were.

    The controller is killed first, or it would replace the others.
    """
    ended = 0
    for only_controller in (True, False):
        for name, actor in named_actors(namespace).items():
            if name == CONTROLLER or not only_controller:
                ray.kill(actor)
                ended += 1
    return ended
