FROM python:3.12-slim

# A PDF that does not embed its fonts is rendered with those of the system.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md /source/
COPY inkgraph /source/inkgraph
RUN pip install --no-cache-dir /source

# The cache folder exists in the image, so that a volume mounted there belongs to the user.
RUN useradd --create-home inkgraph
USER inkgraph
RUN mkdir /home/inkgraph/.cache
WORKDIR /home/inkgraph

ENTRYPOINT ["inkgraph"]
CMD ["--help"]
