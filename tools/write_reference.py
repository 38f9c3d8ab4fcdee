"""Write what the code defines of the manual: the JSON schema, and the keys, columns and commands."""

import json
import re
from pathlib import Path

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from swapshot.cli.main import build_app
from swapshot.corpus.case import COLUMNS, Case
from swapshot.corpus.download_settings import DownloadKeys
from swapshot.corpus.phone_settings import PhoneSettings
from swapshot.corpus.settings import BackendSettings, LimitKeys, RenderDocKeys, Settings

CHECKOUT = Path(__file__).resolve().parents[1]
_SECTION = re.compile(r"(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def contents() -> dict[Path, str]:
    """What each file should hold."""
    phone_keys = list(PhoneSettings.model_fields)
    sections = {
        "columns": _table(Case, list(COLUMNS), "Column"),
        "top level": _table(Settings),
        "backend": _table(BackendSettings, [key for key in BackendSettings.model_fields if key not in phone_keys]),
        "phones": _table(PhoneSettings),
        "renderdoc": _table(RenderDocKeys),
        "downloads": _table(DownloadKeys),
        "limits": _table(LimitKeys),
        "commands": _commands(),
    }
    files = {CHECKOUT / "config/config.schema.json": json.dumps(Settings.model_json_schema(), indent=2) + "\n"}
    for page in (CHECKOUT / "config/README.md", CHECKOUT / "docs/reference/commands.md"):
        files[page] = _SECTION.sub(lambda found: found[1] + sections[found[2]] + found[3], page.read_text())
    return files


def _table(model: type[BaseModel], keys: list[str] | None = None, heading: str = "Key") -> str:
    fields = model.model_fields
    rows = [f"| `{key}` | {_meaning(fields[key])} | {_default(fields[key])} |" for key in keys or fields]
    return "\n".join([f"| {heading} | Meaning | Default |", "|---|---|---|", *rows, ""])


def _meaning(field: FieldInfo) -> str:
    """On one line, or the table would end there."""
    return " ".join((field.description or "").split())


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    shown = not field.default_factory and (field.default or field.default is False)
    return f"`{json.dumps(field.default).strip(chr(34))}`" if shown else ""


def _commands() -> str:
    program = typer.main.get_command(build_app())
    sections = []
    for name, command in program.commands.items():  # type: ignore[attr-defined]
        context = command.context_class(command, info_name=f"swapshot {name}", terminal_width=110)
        usage = re.sub(r"\n +--help .*", "", command.get_help(context)).removesuffix("\n\nOptions:")
        sections.append(f"## {name}\n\n```text\n{usage}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    for path, text in contents().items():
        path.write_text(text)
