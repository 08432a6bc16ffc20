#!/bin/sh
# The engine of a sandbox's containers. Init starts it at the first connection, as uid 0 of the engine's user
# namespace, with the listening socket as descriptor 3.
set -eu

own=/run/containers/engine
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
export HOME=$own CONTAINERS_CONF=/run/paddock/containers/containers.conf CONTAINERS_STORAGE_CONF=$own/storage.conf
export CONTAINERS_REGISTRIES_CONF=$own/.config/containers/registries.conf
mkdir -p $own/.config/containers /var/lib/containers/networks /var/lib/containers/cache

# --privileged asks for a writable /sys, which the kernel refuses since the sandbox's is read-only.
cat >$own/crun <<EOF
#!/bin/sh
last=
for word; do
    [ "\$last" != --bundle ] || $(command -v sed) -i -E 's/("type":"sysfs"[^}]*)"rw"/\1"ro"/' "\$word/config.json"
    last=\$word
done
exec $(command -v crun) "\$@"
EOF
chmod +x $own/crun

cat >"$CONTAINERS_STORAGE_CONF" <<EOF
[storage]
driver = "overlay"
graphroot = "/var/lib/containers/storage"
runroot = "/run/containers/storage"
EOF

# As for Docker, a short name means Docker Hub, and a registry on loopback needs no TLS.
cat >"$CONTAINERS_REGISTRIES_CONF" <<EOF
unqualified-search-registries = ["docker.io"]
[[registry]]
location = "localhost"
insecure = true
[[registry]]
location = "127.0.0.1"
insecure = true
EOF

# For container-layers.sh.
export -p >$own/environment

# Podman leaves the timing of health checks to systemd, which a sandbox lacks.
check_health() {
    seconds=$(podman container inspect --format '{{with .Config.Healthcheck}}{{.Interval.Seconds}}{{end}}' "$1")
    [ -n "$seconds" ] || return 0
    [ "$seconds" != 0 ] || seconds=30
    # After a restart, the loop from before it may still be going.
    exec 4>"$own/health-$1"
    flock 4
    # 1 is "unhealthy", and anything higher a container that has stopped.
    while sleep "$seconds"; do
        podman healthcheck run "$1" || [ $? -eq 1 ] || break
    done
}
began=$(date +%s)
{
    podman events --since "$began" --filter type=container --filter event=start --format '{{.ID}}' |
        while read -r container; do
            check_health "$container" &
        done
} 3>&- >/dev/null 2>&1 &

LISTEN_PID=$$ LISTEN_FDS=1 exec podman system service --time 0
