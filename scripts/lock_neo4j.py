"""Rewrite the list of jars that make up the managed server. Needs Maven.

Change `VERSION` in inkgraph/cypher/download.py, then run `make lock`.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from inkgraph.cypher.download import LOCK, VERSION, sha256

POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>inkgraph</groupId><artifactId>server</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version>
  </dependency></dependencies>
</project>"""

COPY_JARS = [
    *("mvn", "--quiet", "--batch-mode", "--strict-checksums", "dependency:copy-dependencies"),
    *("-DincludeScope=runtime", "-Dmdep.useRepositoryLayout=true", "-DoutputDirectory=jars"),
]


def main():
    with TemporaryDirectory() as project:
        Path(project, "pom.xml").write_text(POM)
        subprocess.run(COPY_JARS, cwd=project, check=True)
        repository = Path(project, "jars")
        jars = sorted(repository.rglob("*.jar"))
        lines = [f"{sha256(jar.read_bytes())}  {jar.relative_to(repository).as_posix()}\n" for jar in jars]
    LOCK.write_text("".join(lines), newline="\n")


if __name__ == "__main__":
    main()
