#!/usr/bin/env bash
# Runs Neo4j without Docker: from its Maven artifact, on Java 17 or later, on loopback, with usage reporting off.
#
#   NEO4J_PASSWORD=... scripts/neo4j.sh     serve in the foreground on NEO4J_PORT (7687); data stays in NEO4J_FOLDER
#   scripts/neo4j.sh COMMAND...             run COMMAND beside a throwaway server, whose address is in KBVQA_TEST_NEO4J
set -euo pipefail

version=5.26.30
jars="${NEO4J_JARS:-${XDG_CACHE_HOME:-$HOME/.cache}/kbvqa/neo4j-$version}"

fail() {
    echo "Error: $1" >&2
    exit 2
}

fetch_jars() {
    command -v mvn >/dev/null || fail "Maven (mvn) is needed to fetch Neo4j."
    echo "Fetching Neo4j $version into $jars." >&2
    mkdir -p "$jars.part"
    cat >"$jars.part/pom.xml" <<POM
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>kbvqa</groupId><artifactId>neo4j-server</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>$version</version></dependency>
  </dependencies>
</project>
POM
    mvn --quiet --batch-mode --file "$jars.part/pom.xml" dependency:copy-dependencies -DoutputDirectory=. >&2
    mv "$jars.part" "$jars"
}

# Replaces this shell with the server, so that a signal to the script reaches it.
serve() {
    local folder=$1 port=$2
    mkdir -p "$folder/conf"
    cat >"$folder/conf/neo4j.conf" <<CONF
server.default_listen_address=127.0.0.1
server.bolt.listen_address=127.0.0.1:$port
server.bolt.advertised_address=127.0.0.1:$port
server.http.enabled=false
server.memory.pagecache.size=${NEO4J_PAGECACHE:-1g}
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
client.allow_telemetry=false
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
CONF
    if [ ! -d "$folder/data/databases" ]; then
        # The password goes through a file, because any user can read a command line.
        (umask 077 && printf '%s' "$NEO4J_PASSWORD" | sed 's/[\\"]/\\&/g; s/.*/"&"/' >"$folder/password")
        NEO4J_HOME=$folder NEO4J_CONF=$folder/conf java -XX:TieredStopAtLevel=1 -cp "$jars/*" \
            org.neo4j.cli.AdminTool dbms set-initial-password "@$folder/password" >/dev/null || failed=1
        rm "$folder/password"
        [ -z "${failed:-}" ] || fail "Neo4j did not take the password."
    fi
    exec java "-Xmx${NEO4J_HEAP:-2g}" -XX:+UseParallelGC \
        --add-opens=java.base/{java.nio,java.io,sun.nio.ch}=ALL-UNNAMED -cp "$jars/*" \
        org.neo4j.server.CommunityEntryPoint --home-dir="$folder" --config-dir="$folder/conf" --console-mode
}

command -v java >/dev/null || fail "Neo4j needs Java 17 or later."
[ -d "$jars" ] || fetch_jars

if [ $# -eq 0 ]; then
    password=${NEO4J_PASSWORD:-}
    [ ${#password} -ge 8 ] || fail "Set NEO4J_PASSWORD to 8 characters or more. The first start makes it the password."
    serve "${NEO4J_FOLDER:-${XDG_DATA_HOME:-$HOME/.local/share}/kbvqa/neo4j}" "${NEO4J_PORT:-7687}"
fi

folder=$(mktemp -d)
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
NEO4J_PASSWORD=$(python3 -c 'import secrets; print(secrets.token_hex(16))')
export NEO4J_PASSWORD NEO4J_USERNAME=neo4j KBVQA_TEST_NEO4J="neo4j://127.0.0.1:$port"
touch "$folder/output"
serve "$folder" "$port" >"$folder/output" 2>&1 &
server=$!
trap 'kill -9 "$server" 2>/dev/null || true; wait "$server" 2>/dev/null || true; rm -rf "$folder"' EXIT

waited=0
until grep -q 'Started\.' "$folder/output"; do
    if ! kill -0 "$server" 2>/dev/null || [ $((waited += 1)) -gt 600 ]; then
        cat "$folder/output" >&2
        fail "Neo4j did not start."
    fi
    sleep 0.5
done
"$@"
