"""The rendered manifests, against the schemas of Kubernetes and KubeRay."""

import copy
import tomllib

import jsonschema
import kubernetes_validate
import pytest
import yaml

from tests.harness.cluster.manifests import kustomize, only, render
from tests.harness.support import ROOT, public_data

KUBERNETES = "1.34"


@pytest.fixture(scope="module")
def resources():
    if not kustomize():
        pytest.skip("rendering the manifests needs `kustomize` or `kubectl`")
    return render(dict.fromkeys(["tokens", "tls.crt", "tls.key"], b"stand-in"))


@pytest.fixture(scope="module")
def ray_schema():
    definition = yaml.safe_load((public_data("kuberay") / "ray.io_rayclusters.yaml").read_text())
    [version] = (each for each in definition["spec"]["versions"] if each["name"] == "v1")
    return jsonschema.Draft4Validator(closed(version["schema"]["openAPIV3Schema"]))


def closed(schema):
    """The same schema, with unknown fields refused."""
    if "properties" in schema:
        schema.setdefault("additionalProperties", False)
    inner = [schema.get("items"), schema.get("additionalProperties")]
    for each in [*inner, *schema.get("properties", {}).values()]:
        if isinstance(each, dict):
            closed(each)
    return schema


def templates(resources):
    ray = only(resources, "RayCluster")["spec"]
    owners = [ray["headGroupSpec"], *ray["workerGroupSpecs"], only(resources, "Deployment")["spec"]]
    return [owner["template"] for owner in owners]


def test_the_built_in_kinds_are_valid(resources):
    for resource in resources:
        if resource["kind"] != "RayCluster":
            kubernetes_validate.validate(resource, KUBERNETES, strict=True)


def test_the_ray_cluster_is_valid(resources, ray_schema):
    ray_schema.validate(only(resources, "RayCluster"))


def test_a_misspelt_field_is_refused(resources, ray_schema):
    spoilt = copy.deepcopy(resources)
    for template in templates(spoilt):
        template["spec"]["containers"][0]["securityContext"]["readOnlyRootFileSystem"] = True
    with pytest.raises(jsonschema.ValidationError, match="readOnlyRootFileSystem"):
        ray_schema.validate(only(spoilt, "RayCluster"))
    with pytest.raises(jsonschema.ValidationError) as refusal:
        kubernetes_validate.validate(only(spoilt, "Deployment"), KUBERNETES, strict=True)
    assert "readOnlyRootFileSystem" in refusal.value.message


def test_there_is_no_default_secret(resources):
    with pytest.raises(RuntimeError, match="secrets/"):
        render({})


def test_versions_follow_the_project(resources):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert f"ray=={only(resources, 'RayCluster')['spec']['rayVersion']}" in project["dependencies"]
    images = {each["spec"]["containers"][0]["image"] for each in templates(resources)}
    assert images == {f"fuzzygrid:{project['version']}"}


def test_selectors_and_probes_find_their_targets(resources):
    head, worker, server = pods = templates(resources)

    def selected(labels):
        return [pod for pod in pods if labels.items() <= pod["metadata"]["labels"].items()]

    assert selected(only(resources, "Service")["spec"]["selector"]) == [server]
    budget = only(resources, "PodDisruptionBudget")["spec"]
    assert selected(budget["selector"]["matchLabels"]) == [worker]
    policies = [each["spec"] for each in resources if each["kind"] == "NetworkPolicy"]
    egress = next(policy for policy in policies if policy["egress"][0]["to"][0].get("podSelector"))
    assert selected(egress["podSelector"]["matchLabels"]) == [head, worker, server]
    [container] = server["spec"]["containers"]
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        assert f"--health-port={container[probe]['grpc']['port']}" in container["args"]
