FROM python:3.11-slim-trixie AS build

RUN pip install --no-cache-dir "uv==0.14.0"
ENV VIRTUAL_ENV=/opt/glycast UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
WORKDIR /source

# The dependencies come first, so that a change to the code does not fetch them again.
# PyPI's torch brings gigabytes of CUDA, and Whisper asks for triton, which only a GPU can use.
COPY pyproject.toml ./
RUN uv venv "$VIRTUAL_ENV" \
    && echo triton > unwanted.txt \
    && uv pip install --torch-backend cpu --excludes unwanted.txt --requirements pyproject.toml \
    && rm -rf "$VIRTUAL_ENV"/lib/python3*/site-packages/torch/include \
        "$VIRTUAL_ENV"/lib/python3*/site-packages/torch/test

COPY README.md LICENSE ./
COPY glycast glycast
RUN uv pip install --no-deps .


FROM python:3.11-slim-trixie

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --home-dir /data glycast \
    && install -d -o glycast -g glycast -m 700 /data /secrets
COPY --from=build /opt/glycast /opt/glycast
COPY deploy/make_secrets.py /opt/glycast/

ENV PATH=/opt/glycast/bin:$PATH GLYCAST_DATA_DIR=/data
USER 10001:10001
EXPOSE 8000
CMD ["glycast", "serve", "--host", "0.0.0.0"]
