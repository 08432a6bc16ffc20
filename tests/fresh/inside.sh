#!/bin/bash
# The part of run.sh that is PID 1 of its own mount and PID namespaces. It enters the new root with
# pivot_root, because the kernel refuses user namespaces in a chroot.
set -euo pipefail
(($$ == 1)) || {
    echo "run tests/fresh/run.sh instead" >&2
    exit 2
}

mount --bind "$1" "$1"
cd "$1"
mount -t proc proc proc
mount --rbind /sys sys
mount --rbind /dev dev
pivot_root . mnt
cd /home/user/paddock
hash -r
umount --lazy /mnt

clean=(env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root)
for name in PADDOCK_JOBS PADDOCK_WERROR http_proxy https_proxy; do
    [[ -z ${!name:-} ]] || clean+=("$name=${!name}")
done

echo "==> user\$ sudo installers/run.sh"
"${clean[@]}" runuser --user user -- sudo installers/run.sh </dev/null
echo "==> installers/run.sh passed in $SECONDS s"
if find /home/user ! -user user | grep .; then
    echo "sudo installers/run.sh left these files to root" >&2
    exit 1
fi

SECONDS=0
echo "==> root# tests/run.sh"
"${clean[@]}" CI=true tests/run.sh </dev/null
echo "==> tests/run.sh passed in $SECONDS s"
