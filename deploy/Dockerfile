# Build from the repository's root: docker build -f deploy/Dockerfile -t rolegraph .
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm run build

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /source/package.json /source/LICENSE ./
COPY --from=build /source/apps/cli/dist apps/cli/dist
COPY --from=build /source/apps/web/dist apps/web/dist
# SQLite, for the history. All other libraries are bundled.
COPY --from=build /source/node_modules/libsql node_modules/libsql
COPY --from=build /source/node_modules/@libsql node_modules/@libsql
COPY --from=build /source/node_modules/@neon-rs node_modules/@neon-rs
USER 1000:1000
EXPOSE 7222
ENTRYPOINT ["node", "apps/cli/dist/rolegraph.js"]
CMD ["serve", "--host", "0.0.0.0", "--no-open"]
