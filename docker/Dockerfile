FROM python:3.11-slim

COPY . /src
RUN pip install --no-cache-dir /src \
    && useradd --create-home kbvqa \
    && install --directory --owner kbvqa /data

USER kbvqa
# Everything that kbvqa writes, downloaded models included, goes in one volume.
ENV KBVQA_HOME=/data/home KBVQA_CACHE=/data/cache HF_HOME=/data/models
VOLUME /data
EXPOSE 8000

# The first start downloads the models, and /health answers only once they are loaded.
HEALTHCHECK --start-period=15m --timeout=10s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]

# The starter knowledge is loaded only where there is no store yet, so unloading it lasts.
CMD ["sh", "-c", "kbvqa audit loads >/dev/null 2>&1 || kbvqa load && exec kbvqa serve --host 0.0.0.0 --port 8000"]
