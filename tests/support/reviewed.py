"""One real run with a bit of everything: passes, wrong pictures, crashes, a capture, a diagnosis and nasty text."""

from PIL import Image

from tests.support.absent import has_renderdoc
from tests.support.crashing_gl import build_crashing_gl
from tests.support.demo import CUBE, SKYLINE, WRONG_TINT
from tests.support.workspace import LLVMPIPE, Workspace, row

NASTY = "=1+1 </script><script>alert(1)</script> <img src=x> *a*|`b` \\| [c](d) ]]> &amp; it's \x1b[0m \u202e é $(id)"
SPELT = NASTY.replace("\x1b", r"\x1b").replace("\u202e", r"\u202e")


def reviewed_workspace(folder):
    workspace = Workspace(folder / "Zoë's work $pace")
    driver = build_crashing_gl(folder, "libGLES_mali.so")
    workspace.configure(
        {"good": LLVMPIPE, "tinted": LLVMPIPE, "crashing": {"env": LLVMPIPE["env"] | {"LD_PRELOAD": str(driver)}}},
        reference="good",
    )
    workspace.write("noise.txt", f"{NASTY}\n```\n\x00\n")
    workspace.write("sabotage", "cat noise.txt >&2")
    invisible = Image.open(CUBE.golden)
    invisible.putalpha(0)
    invisible.save(workspace / "invisible.png")
    tint = f"ignore-calls={WRONG_TINT.ignore}"
    workspace.table(
        row(CUBE, backends="good", capture="always" if has_renderdoc() else "never", tags="smoke"),
        row(CUBE, backends="tinted", options=tint, crop="300x220+10+10", ignore="60x30+20+20", golden="invisible.png"),
        row(CUBE, backends="crashing"),
        row(CUBE, name=NASTY, backends="tinted", options=tint, reason=NASTY, tags="<b>"),
        row(CUBE, name=NASTY, backends="crashing"),
        row(SKYLINE, backends="good", golden=""),
        row(SKYLINE, backends="tinted", expect="skip", reason=NASTY),
    )
    workspace.swapshot("run", code=1)
    workspace.swapshot("diagnose", "--case", "cube", "--backend", "tinted", "--repeat", "0")
    return workspace
