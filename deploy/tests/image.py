"""What the Dockerfile gives a container of Parlor."""

import json
import re

from machines import DEPLOY

_DOCKERFILE = (DEPLOY / "Dockerfile").read_text()


def _exec_form(instruction: str) -> list[str]:
    (found,) = re.findall(rf"^{instruction} [^[]*(\[.*\])$", _DOCKERFILE, re.MULTILINE)
    return list(json.loads(found))


ENTRYPOINT = _exec_form("ENTRYPOINT")
CMD = _exec_form("CMD")
HEALTHCHECK = _exec_form("HEALTHCHECK")
ENV: dict[str, str] = dict(re.findall(r"^ENV (\w+)=(.*)$", _DOCKERFILE, re.MULTILINE))
