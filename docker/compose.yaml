# Neo4j and the kbvqa web page. Set NEO4J_PASSWORD and KBVQA_TOKEN first: neither has a default.
name: kbvqa

services:
  neo4j:
    image: neo4j:5.26
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose a password of 8 characters or more, with no slash}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${NEO4J_PAGECACHE:-1g}
    ports:
      - 127.0.0.1:7474:7474 # Neo4j Browser
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/7474"]
      interval: 5s
      start_period: 2m
    restart: unless-stopped

  web:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      KBVQA_STORE: bolt://neo4j:7687
      KBVQA_TOKEN: ${KBVQA_TOKEN:?choose a long random token for the web page}
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - files:/data
    depends_on:
      neo4j:
        condition: service_healthy
    restart: unless-stopped

volumes:
  graph:
  files:
