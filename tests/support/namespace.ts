import { randomUUID } from "node:crypto";

export const newNamespace = () => `t${randomUUID().slice(0, 8)}`;
