FROM python:3.13-slim AS build
# Add the extras that you need, such as "s3,ocr".
ARG EXTRAS=s3
COPY . /source
RUN python -m venv /opt/flownex \
    && /opt/flownex/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[${EXTRAS}]"

FROM python:3.13-slim
# The fonts of PDF exports, and bubblewrap for scripts where the container may make namespaces.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        fonts-liberation fonts-noto-cjk fonts-noto-color-emoji bubblewrap libseccomp2 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/flownex /opt/flownex
RUN useradd --uid 10001 --create-home flownex && install -d -o flownex -g flownex -m 700 /data
ENV PATH=/opt/flownex/bin:$PATH FLOWNEX_HOME=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["flownex"]
CMD ["serve", "--host", "0.0.0.0"]
