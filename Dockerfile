FROM python:3.11-slim-trixie AS build

ENV PIP_NO_CACHE_DIR=1
WORKDIR /source

# The dependencies come first, so that a change to the code does not fetch them again.
COPY requirements.lock ./
COPY deploy/install deploy/
# The service's root is read-only, so modules cannot be compiled as they are imported.
RUN python -m venv /opt/glycast && sh deploy/install /opt/glycast service --compile

COPY pyproject.toml README.md LICENSE ./
COPY glycast glycast
COPY deploy/make_secrets.py /opt/glycast/
# COPY keeps a clone's modes, and one made under umask 077 is closed to the service's user.
RUN /opt/glycast/bin/pip install --no-deps . && chmod -R a+rX /opt/glycast


FROM python:3.11-slim-trixie

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --home-dir /data glycast \
    && install -d -o glycast -g glycast -m 700 /data /secrets
COPY --from=build /opt/glycast /opt/glycast

ENV PATH=/opt/glycast/bin:$PATH GLYCAST_DATA_DIR=/data
USER 10001:10001
EXPOSE 8000
CMD ["glycast", "serve", "--host", "0.0.0.0"]
