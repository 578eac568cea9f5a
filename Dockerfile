FROM node:20-bookworm AS build
WORKDIR /opt/rumo
COPY . .
RUN npm ci --no-audit --no-fund && npm run build
# With nothing left to call them optional, Temporal's packages stay, at their locked versions.
RUN npm pkg delete devDependencies peerDependenciesMeta scripts && npm prune --ignore-scripts --no-audit --no-fund

FROM node:20-bookworm-slim
# Temporal's worker reads the system's certificates.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
ENV NODE_ENV=production
COPY --from=build /opt/rumo/package.json /opt/rumo/
COPY --from=build /opt/rumo/node_modules /opt/rumo/node_modules
COPY --from=build /opt/rumo/dist /opt/rumo/dist
COPY --from=build /opt/rumo/schema /opt/rumo/schema
# The second link lets a catalog's modules import "rumo".
RUN ln -s /opt/rumo/dist/cli/main.js /usr/local/bin/rumo \
  && mkdir /node_modules && ln -s /opt/rumo /node_modules/rumo \
  && install -d -o node -g node /data
USER node
WORKDIR /catalog
EXPOSE 7866
ENTRYPOINT ["rumo"]
CMD ["serve", "--host", "0.0.0.0", "--db", "/data/rumo.db"]
