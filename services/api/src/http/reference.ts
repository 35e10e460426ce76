import swagger from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import type { FastifyInstance } from "fastify";
import { openApiDocument } from "./openapi.ts";
import type { Route } from "./route.ts";

/** Serves the OpenAPI document, and its browser at /docs. */
export async function serveReference(app: FastifyInstance, routes: Route[]): Promise<void> {
  // At its first use, since making it would be a quarter of an api's start.
  let made: object | undefined;
  const document = (): object => {
    made ??= openApiDocument(routes);
    return made;
  };
  app.get("/openapi.json", async () => document());
  await app.register(swagger, { mode: "static", specification: { document: { openapi: "3.1.0" } as never } });
  // The policy lets the page load from this api alone.
  await app.register(swaggerUi, {
    routePrefix: "/docs",
    staticCSP: "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    transformSpecification: document,
    validatorUrl: false,
    theme: { title: "Belfry API" },
    uiConfig: { layout: "BaseLayout" },
  });
}
