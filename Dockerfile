FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/offerscope \
    && /opt/offerscope/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/offerscope /opt/offerscope
RUN useradd --uid 10001 --create-home offerscope \
    && install -d -o offerscope -g offerscope -m 700 /data
ENV PATH=/opt/offerscope/bin:$PATH OFFERSCOPE_DATA=/data PYTHONUNBUFFERED=1
USER 10001
VOLUME /data
WORKDIR /data
EXPOSE 8000
CMD ["offerscope", "serve", "--host", "0.0.0.0", "--port", "8000"]
