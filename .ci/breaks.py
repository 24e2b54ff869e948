"""breaks.py REPORT OLD-CHANGELOG CHANGELOG: fails on each break in japicmp's XML report that has no upgrade step."""
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

# They break only a subtype, and users can write none.
OF_SUBTYPES = {
    "METHOD_ADDED_TO_INTERFACE",
    "METHOD_NEW_DEFAULT",
    "METHOD_ABSTRACT_ADDED_TO_CLASS",
    "METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE",
}


def kinds(element: ElementTree.Element, path: str) -> set[str]:
    return {
        change.attrib["type"]
        for change in element.iterfind(path + "/compatibilityChanges/compatibilityChange")
        if "false" in (change.get("binaryCompatible"), change.get("sourceCompatible"))
    } - OF_SUBTYPES


def breaks(report: ElementTree.Element) -> dict[str, set[str]]:
    """Returns the kinds of break, by the name of the type or member without its package."""
    found: dict[str, set[str]] = {}
    for owner in report.iterfind("classes/class"):
        name = owner.attrib["fullyQualifiedName"].rpartition(".")[2].replace("$", ".")
        found.setdefault(name, set()).update(*(kinds(owner, path) for path in (".", "superclass", "interfaces/*")))
        if owner.get("changeStatus") != "REMOVED":
            for group in ("constructors", "fields", "methods"):
                for member in owner.iterfind(group + "/*"):
                    part = "new" if group == "constructors" else member.attrib["name"]
                    found.setdefault(f"{name}.{part}", set()).update(kinds(member, "."), kinds(member, ".//*"))
    return {name: broken for name, broken in found.items() if broken}


def with_steps(old_changelog: str, changelog: str) -> set[str]:
    """Returns the names in each new row that has a step. A row that the release had already is for an older break."""
    rows = set(changelog.splitlines()) - set(old_changelog.splitlines())
    changes = (re.fullmatch(r"\|([^|]+)\|[^|]*\w.*\|", row) for row in rows)
    return {name for change in changes if change for name in re.findall(r"`([\w.]+)`", change[1])}


def main(report: str, old_changelog: str, changelog: str) -> int:
    allowed = with_steps(Path(old_changelog).read_text("utf-8"), Path(changelog).read_text("utf-8"))
    missing = {name: broken for name, broken in breaks(ElementTree.parse(report).getroot()).items()
               if name not in allowed}
    for name, broken in sorted(missing.items()):
        print(f"{changelog} has no upgrade step for `{name}`: {', '.join(sorted(broken))}", file=sys.stderr)
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
