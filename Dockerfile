FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# The chmod is for a checkout that only its owner can read.
RUN npm run build \
 && npm ci --omit=dev --ignore-scripts --no-audit --no-fund \
 && chmod -R a+rX package.json dist

FROM node:24-slim
# For the embedded Redis, which a lone container and "earshot demo" use.
RUN apt-get update \
 && apt-get install -y --no-install-recommends redis-server \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN ln -s /app/dist/cli/main.js /usr/local/bin/earshot && install -d -o node -g node -m 700 /data

# The user "node", by number so that Kubernetes can tell it is not root.
USER 1000:1000
ENV NODE_ENV=production EARSHOT_HOST=0.0.0.0 EARSHOT_PORT=4747 EARSHOT_DATA_DIR=/data
VOLUME /data
EXPOSE 4747
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.EARSHOT_PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# The flags save memory and CPU: see docs/performance.md.
ENTRYPOINT ["node", "--heap-growing-percent=70", "--no-allocation-site-pretenuring", "/app/dist/cli/main.js"]
