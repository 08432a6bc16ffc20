#!/bin/sh
# `docker` in a sandbox. It asks for containers if they are not granted, and then runs Docker's client, or
# Podman's where there is none.

client=
old_ifs=$IFS
IFS=:
for folder in $PATH; do
    if [ -f "$folder/docker" ] && [ -x "$folder/docker" ] && [ "${folder%/}" != /run/paddock/bin ]; then
        client=$folder/docker
        break
    fi
done
IFS=$old_ifs

needs_engine() {
    case ${DOCKER_HOST:-unix:} in unix:*) ;; *) return 1 ;; esac
    case ${1:---help} in -v | --version | -h | --help | help | completion | context | -H* | --host*) return 1 ;; esac
}

if [ ! -S /run/docker.sock ] && needs_engine "$@"; then
    # A yes restarts the sandbox, so this command cannot go on either way.
    answer=$(/run/paddock/bin/paddock-ask containers docker --reason "It ran: $(printf '%.500s' "docker $*")")
    [ -z "$answer" ] || echo "$answer" >&2
    # Nor should its script, which would go on without the container, or end before it is run again.
    case $answer in *"restarts now"*) sleep 60 ;; esac
    exit 125
fi

if [ "${1:-}" = compose ] && ! { [ -n "$client" ] && "$client" compose version; } >/dev/null 2>&1; then
    shift
    for compose in "$(command -v docker-compose)" /usr/local/lib/docker/cli-plugins/docker-compose \
        /usr/libexec/docker/cli-plugins/docker-compose /usr/lib/docker/cli-plugins/docker-compose; do
        [ ! -x "$compose" ] || exec "$compose" "$@"
    done
    echo "paddock: Compose is not installed; on the host, run \`sudo apt install docker-compose\`" >&2
    exit 127
fi

[ -z "$client" ] || exec "$client" "$@"
PATH=$PATH:/usr/local/bin:/usr/bin
[ -S /run/docker.sock ] || exec podman "$@"
exec podman --remote --url "${DOCKER_HOST:-unix:///run/docker.sock}" "$@"
