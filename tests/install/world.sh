#!/bin/bash
# The part of run.sh that is PID 1 of the new namespaces. The arguments are the case and the folders to hide.
set -euo pipefail
(($$ == 1)) || exit 2
PATH=/usr/bin:/bin:/usr/sbin:/sbin

ip link set lo up
ip address add 203.0.113.10/32 dev lo
printf 'root:x:0:0::/root:/bin/sh\nuser:x:1000:1000::/home/user:/bin/bash\n' >passwd
printf '127.0.0.1 localhost\n203.0.113.10 docs.example.test other.example.test\n' >hosts
mount --bind passwd /etc/passwd
mount --bind hosts /etc/hosts
for folder in "${@:2}"; do
    [[ ! -d $folder ]] || mount -t tmpfs gone "$folder"
done
mount --bind home /home
mount --bind tmp /tmp

# This process stays, to reap the daemon.
unshare --map-user 1000 --map-group 1000 \
    env --ignore-environment HOME=/home/user USER=user LANG=C.UTF-8 PATH=/home/user/.local/bin:/usr/bin:/bin \
    bash /home/tests/cases.sh "$1" &
wait $!
