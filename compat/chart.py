"""The Helm chart's values, and what they render."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict

import yaml

CHART = Path("deploy/helm/parlor")
EXAMPLES = {
    "defaults": [CHART / "values.yaml"],
    "production": [Path("deploy/helm/production.yaml")],
    "every option": [Path("deploy/helm/production.yaml"), Path("deploy/tests/every-option.yaml")],
}

Values = dict[str, Any]


class Example(TypedDict):
    # Values files, of which the later ones win.
    files: list[Values]
    rendered: list[str]


def render(chart: Path, files: list[Values], scratch: Path) -> list[str]:
    """What an upgrade must keep: each resource, its fields that Kubernetes lets nobody change, and each setting."""
    command = ["helm", "template", "games", str(chart)]
    for number, values in enumerate(files):
        file = scratch / f"values-{number}.json"
        file.write_text(json.dumps(values))
        command += ["--values", str(file)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise ValueError(done.stderr.strip())
    facts = []
    for resource in filter(None, yaml.safe_load_all(done.stdout)):
        name = f"{resource['kind']}/{resource['metadata']['name']}"
        facts.append(name)
        if resource["kind"] == "ConfigMap":
            facts += [f"{key}={value}" for key, value in resource.get("data", {}).items() if key.startswith("PARLOR_")]
        if resource["kind"] in ("Deployment", "StatefulSet"):
            fixed = [key for key in ("selector", "serviceName", "volumeClaimTemplates") if key in resource["spec"]]
            facts += [f"{name} {key}: {json.dumps(resource['spec'][key], sort_keys=True)}" for key in fixed]
    return sorted(facts)


def record(source: Path, scratch: Path) -> dict[str, Example]:
    examples = {}
    for name, paths in EXAMPLES.items():
        files = [yaml.safe_load((source / path).read_text()) for path in paths]
        examples[name] = Example(files=files, rendered=render(source / CHART, files, scratch))
    return examples


def _keys(values: Values) -> set[str]:
    nested = {f"{key}.{inner}" for key, value in values.items() if isinstance(value, dict) for inner in _keys(value)}
    return set(values) | nested


def breaks(released: dict[str, Example], chart: Path, scratch: Path) -> Iterator[str]:
    """What the release's values did, and do not with this chart."""
    defaults = yaml.safe_load((chart / "values.yaml").read_text())
    yield from (f"{key} is gone" for key in sorted(_keys(released["defaults"]["files"][0]) - _keys(defaults)))
    for name, example in released.items():
        try:
            rendered = render(chart, example["files"], scratch)
        except ValueError as error:
            yield f"{name}: {error}"
        else:
            yield from (f"{name}: no longer renders {fact}" for fact in example["rendered"] if fact not in rendered)
