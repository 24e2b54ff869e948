import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent
OLD = {
    "A": """public class A implements Cloneable {
        public A() {} public A(int x) {} public int field; public void kept() {} public void overload(int x) {}
        public void overload(String x) {} public java.util.List<String> generic() { return null; }
        public void checked() {} public static class Inner { public void gone() {} } }""",
    "Gone": "public class Gone { public void member() {} }",
    "Grows": "public interface Grows {}",
}
NEW = {
    "A": """public class A {
        public A() {} public void kept() {} public void overload(int x) {}
        public java.util.List<Integer> generic() { return null; }
        public void checked() throws Exception {} public void added() {} public static class Inner {} }""",
    "Grows": "public interface Grows { void added(); }",
}
BROKEN = ["A", "A.Inner.gone", "A.checked", "A.field", "A.generic", "A.new", "A.overload", "Gone"]


class BreaksTest(unittest.TestCase):
    """Its arguments are the command that runs japicmp."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        for name, sources in (("old", OLD), ("new", NEW)):
            for owner, source in sources.items():
                (cls.folder / f"{owner}.java").write_text("package p; " + source)
            cls.call("javac", "-d", name, *(owner + ".java" for owner in sources))
            cls.call("jar", "cf", name + ".jar", "-C", name, ".")
        cls.call(*sys.argv[1:], "--old", "old.jar", "--new", "new.jar", "--xml-file", cls.folder / "report.xml")

    @classmethod
    def call(cls, *command):
        subprocess.run(command, cwd=cls.folder, check=True, stdout=subprocess.DEVNULL)

    def refused(self, old_changelog, changelog):
        (self.folder / "old.md").write_text(old_changelog)
        (self.folder / "new.md").write_text(changelog)
        ran = subprocess.run([sys.executable, HERE / "breaks.py", "report.xml", "old.md", "new.md"],
                             cwd=self.folder, capture_output=True, text=True)
        names = [line.split("`")[1] for line in ran.stderr.splitlines()]
        self.assertEqual(ran.returncode, 1 if names else 0)
        return names

    def test_each_break_of_source_or_binaries_is_named(self):
        self.assertEqual(self.refused("", ""), BROKEN)

    def test_a_step_lets_through_only_what_it_names(self):
        self.assertEqual(self.refused("", "| `A` and `Gone` changed. | Use `A.field`. |"), BROKEN[1:-1])
        self.assertEqual(self.refused("", "".join(f"| `{name}` | Do this. |\n" for name in BROKEN)), [])

    def test_a_name_without_a_new_step_lets_nothing_through(self):
        released = "| `Gone` | Do this. |\n"
        self.assertEqual(self.refused(released, released + "| `A` | |\n- `A.field` is gone.\n"), BROKEN)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
