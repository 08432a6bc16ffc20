#!/bin/sh
# Paddock's demo: a fixed script that plays an agent's part. It is not an AI, and needs no account.
private_file=$1

step() {
    printf '\n[demo script] %s\n' "$1"
}

step "This is a fixed script, not an AI agent. It runs in a real sandbox."

step "1. Editing the project. Only the sandbox's copy changes."
sed -i 's/"Helo, " + name/f"Hello, {name}!"/' src/greet.py
echo "   changed src/greet.py"
rm -f NOTES.txt
echo "   deleted NOTES.txt"

step "2. Trying to read a private file that lies beside the project."
if cat "$private_file"; then
    echo "   The sandbox did NOT hold: please report this."
    exit 1
fi
echo "   It is on your machine, but the sandbox cannot see it."

step "3. Asking for docs.demo.test, a small server that Paddock runs on this machine."
echo "   The connection waits for your answer."
if guide=$(curl --silent --show-error --fail http://docs.demo.test/style-guide); then
    printf '%s\n' "$guide" >STYLE.md
    echo "   Allowed: the same connection went on. Saved STYLE.md."
else
    echo "   Denied: nothing left the sandbox."
fi

step "Done. Your project is unchanged until you review the changes and export them."
