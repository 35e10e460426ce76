import { counter } from "@belfry/shared/platform";

export const overloads = counter("belfry_overloaded_total", "Requests that were refused for want of memory.");
