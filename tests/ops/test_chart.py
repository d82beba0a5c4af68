"""What Helm renders, held to the product's own settings and command line. No Kubernetes runs it."""

import ipaddress
import os
import re
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest
import trustme
import typer
import yaml

from harness.services.missing import missing
from journeyman.ops.cli.main import app
from journeyman.runtime.placement import check_stores
from journeyman.settings import Settings, read_settings

ROOT = Path(__file__).parents[2]
FETCHED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "journeyman/helm-4.2.0/bin/helm"
EXAMPLE = ("--values", ROOT / "helm/examples/journeyman.yaml")


def helm(*words):
    program = FETCHED if FETCHED.exists() else shutil.which("helm") or missing("Helm", "run `make helm`")
    words = [program, *words, ROOT / "helm/journeyman"]
    return subprocess.run(words, env=os.environ | {"KUBECONFIG": os.devnull}, capture_output=True, text=True)


@pytest.fixture(scope="module", params=[(), EXAMPLE], ids=["defaults", "example"])
def rendered(request):
    linted, done = helm("lint", "--strict", *request.param), helm("template", "jm", *request.param)
    assert (linted.returncode, done.returncode) == (0, 0), linted.stdout + done.stderr
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(done.stdout)}


@pytest.fixture
def pods(rendered):
    ray = rendered["RayCluster", "jm"]["spec"]
    owners = [ray["headGroupSpec"], *ray["workerGroupSpecs"], rendered["Deployment", "jm"]["spec"]]
    owners.append(rendered["CronJob", "jm-backup"]["spec"]["jobTemplate"]["spec"])
    return {each["template"]["metadata"]["labels"]["journeyman/part"]: each["template"]["spec"] for each in owners}


def containers(pod):
    return [*pod.get("initContainers", []), *pod["containers"]]


def settings_with(variables, text, monkeypatch):
    with monkeypatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
            if name.startswith("JOURNEYMAN_"):  # an unknown variable would be passed over in silence
                assert name.removeprefix("JOURNEYMAN_").partition("__")[0].lower() in Settings.model_fields
        return read_settings(text, Path("/var/lib/journeyman/journeyman.toml"))


def test_each_pods_settings_load_and_its_command_parses(rendered, pods, monkeypatch):
    text, cli, used = rendered["ConfigMap", "jm"]["data"]["journeyman.toml"], typer.main.get_command(app), {}
    for part, pod in pods.items():
        own = containers(pod)[0]
        assert own["command"] == ["tini", "--", "journeyman"]
        command, *options = own["args"]
        given = cli.commands[command].make_context(command, options).params
        settings = settings_with(
            {each["name"]: each.get("value", "192.0.2.7") for each in own["env"]}, text, monkeypatch
        )
        check_stores(settings)
        used[part] = command, given, settings, {each["name"]: each["containerPort"] for each in own.get("ports", [])}
    assert [command for command, *_ in used.values()] == ["node", "node", "serve", "backup"]
    assert (used["head"][1]["head"], used["actors"][1]["head"]) == (True, False)
    _, _, settings, ports = used["service"]
    assert ports == {"http": settings.port, "metrics": settings.metrics_port}
    assert settings.ray_address == f"jm-head-svc:{used['head'][1]['port']}"
    assert settings.node_address == "192.0.2.7" and settings.store_password
    assert settings.readers_per_node and settings.extractors_per_node  # or they would follow the machine's cores
    assert Path(settings.secrets).parts[:2] == ("/", "shared")
    assert rendered["RayCluster", "jm"]["spec"]["rayVersion"] == version("ray")
    assert pods["service"]["containers"][0]["image"].endswith(f":{version('journeyman')}")


def test_a_private_cas_certificate_reaches_the_settings_whole(tmp_path):
    trustme.CA().cert_pem.write_to_path(file := tmp_path / "ca.pem")
    done = helm("template", "jm", "--show-only", "templates/settings.yaml", "--set-file", f"settings.store_ca={file}")
    assert read_settings(yaml.safe_load(done.stdout)["data"]["journeyman.toml"], file).store_ca == file.read_text()


def test_no_pod_is_root_and_rays_own_hold_only_its_token(rendered, pods):
    assert "Secret" not in {kind for kind, _ in rendered}
    for pod in pods.values():
        assert pod["securityContext"]["runAsNonRoot"] and not pod["enableServiceLinks"]
        for each in containers(pod):
            assert each["securityContext"]["readOnlyRootFilesystem"] and each["resources"]["limits"]
            assert {mount["name"] for mount in each["volumeMounts"]} <= {volume["name"] for volume in pod["volumes"]}
    for pod in (pods["head"], pods["actors"]):
        [node] = containers(pod)
        assert [each["name"] for each in node["env"] if "secretKeyRef" in str(each)] == ["RAY_AUTH_TOKEN"]
        assert "envFrom" not in node and "shared" not in str(pod["volumes"])


def test_the_network_policy_shuts_rays_ports_and_cloud_metadata(rendered):
    everyone, service = (rendered["NetworkPolicy", name]["spec"] for name in ("jm", "jm-service"))
    [[peer]] = [rule["from"] for rule in everyone["ingress"]]
    assert list(peer) == ["podSelector"] and peer["podSelector"]["matchLabels"] == {"journeyman/release": "jm"}
    assert [rule["ports"] for rule in service["ingress"]] == [[{"port": 8470}], [{"port": 9470}]]
    anywhere, names = everyone["egress"]
    assert {each["port"] for each in names["ports"]} == {53}
    shut = [ipaddress.ip_network(each) for to in anywhere["to"] for each in to.get("ipBlock", {}).get("except", [])]
    for metadata in ("169.254.169.254", "fd00:ec2::254"):
        assert any(ipaddress.ip_address(metadata) in each for each in shut)


@pytest.mark.parametrize(
    "change",
    [
        "settings.store=catalog.db",
        "settings.index=indexes",
        "settings.store_password=hush",
        "settings.store_ca=ca.pem",
        "settings.models_folder=/elsewhere",
        "settings.readers_per_node=0",
        "settings.readers_per_node=2",
        "ray.actors.resources.limits.memory=7G",
        "secrets.rayToken.name=",
        "service.replica=3",
        "shared.accessMode=ReadWriteOnce",
    ],
)
def test_values_that_cant_work_are_refused(change):
    done = helm("template", "jm", "--set", change)
    assert done.returncode and change.partition(".")[0] in done.stderr


def test_the_memory_that_a_refusal_names_is_enough():
    values = "ray.actors.replicas=0,settings.readers_per_node=3"
    refusal = helm("template", "jm", "--set", values).stderr
    [needed] = re.findall(r"service.resources.limits.memory is 4Gi, and its actors need (\d+Mi)", refusal)
    assert helm("template", "jm", "--set", f"{values},service.resources.limits.memory={needed}").returncode == 0


def test_the_compose_files_settings_load_and_the_image_has_the_models(monkeypatch):
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    filled = {
        name: re.sub(r"\$\{\w+:[-?](.*)\}", r"\1", value or "2")
        for name, value in services["journeyman"]["environment"].items()
    }
    settings = settings_with(filled, "", monkeypatch)
    assert not (settings.store_is_embedded or settings.index_is_embedded) and settings.readers_per_node == 2
    assert [port for each in services.values() for port in each.get("ports", [])] == [f"127.0.0.1:8470:{settings.port}"]
    mounts = [each.partition(":")[2] for each in services["journeyman"]["volumes"]] + services["journeyman"]["tmpfs"]
    assert not any(models_in_the_image().is_relative_to(each) for each in mounts)
    assert not {"JOURNEYMAN_MODELS_FOLDER", "JOURNEYMAN_EMBEDDER"} & filled.keys()


def test_no_pod_hides_the_images_models(pods):
    for each in (each for pod in pods.values() for each in containers(pod)):
        assert not any(models_in_the_image().is_relative_to(mount["mountPath"]) for mount in each["volumeMounts"])
        assert "JOURNEYMAN_MODELS_FOLDER" not in {variable["name"] for variable in each.get("env", [])}


def models_in_the_image():
    recipe = (ROOT / "Dockerfile").read_text()
    folder, group, command = re.search(
        r"^ENV JOURNEYMAN_MODELS_FOLDER=(\S+)\nRUN \S+ journeyman (\w+) (\w+) ", recipe, re.M
    ).groups()
    assert command in typer.main.get_command(app).commands[group].commands
    return Path(folder)
