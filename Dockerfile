FROM node:24.11.1-bookworm-slim AS build
WORKDIR /src
COPY package.json pnpm-lock.yaml pnpm-workspace.yaml ./
RUN npx --yes pnpm@10 install --frozen-lockfile --ignore-scripts
COPY . .
# A clone's files may be readable only by their owner.
RUN node scripts/build.js && chmod -R a+rX dist package.json

FROM node:24.11.1-bookworm-slim AS dependencies
WORKDIR /src
COPY package.json pnpm-lock.yaml pnpm-workspace.yaml ./
RUN npx --yes pnpm@10 install --frozen-lockfile --ignore-scripts --prod

FROM node:24.11.1-bookworm-slim
WORKDIR /app
COPY --from=build /src/package.json ./
COPY --from=dependencies /src/node_modules node_modules
COPY --from=build /src/dist dist
# For `kubectl exec POD -- belfry …`.
RUN mkdir bin && ln -s ../dist/belfry.js bin/belfry
ENV PATH=/app/bin:$PATH
# Half of libuv's threads resolve names. With the default of 4, two slow targets would hold up every other.
ENV NODE_ENV=production UV_THREADPOOL_SIZE=32 BELFRY_LISTEN=0.0.0.0:8080
# By number, so that Kubernetes can see that it is not root.
USER 1000:1000
EXPOSE 8080
ENTRYPOINT ["node", "--v8-pool-size=0", "dist/belfry.js"]
CMD ["--help"]
