#!/bin/sh
# Installs the pinned clients, then runs their tests where nothing but loopback can be reached. Linux only.
set -e
cd "$(dirname "$0")/../.."

for tool in unshare script ip curl jq micromamba; do
  command -v $tool >/dev/null || { echo "The client tests need \"$tool\": see docs/testing.md." >&2; exit 1; }
done

installed=test/clients/installed
if ! cmp -s $installed/package-lock.json $installed/node_modules/.installed; then
  (cd $installed && npm ci --loglevel=error)
  cp $installed/package-lock.json $installed/node_modules/.installed
fi
if ! cmp -s $installed/python.txt $installed/python/.installed; then
  rm -rf $installed/python
  micromamba create --yes --quiet --override-channels -c conda-forge -p "$PWD/$installed/python" -f $installed/python.txt
  cp $installed/python.txt $installed/python/.installed
fi
# This may fetch Redis, so it comes before the network goes.
npx tsx -e "import('./test/support/redis.ts').then((redis) => redis.redisBinary())"

exec unshare --map-root-user --net sh -c 'ip link set lo up && exec npx vitest run --config test/clients/vitest.config.ts "$@"' - "$@"
