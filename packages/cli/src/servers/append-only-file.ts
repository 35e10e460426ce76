import { closeSync, copyFileSync, existsSync, openSync, readFileSync, readSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";

const BLOCK_BYTES = 64 * 1024;

function lengthWithoutZeros(file: string): number {
  const [descriptor, block] = [openSync(file, "r"), Buffer.alloc(BLOCK_BYTES)];
  try {
    for (let end = statSync(file).size; end > 0; end -= BLOCK_BYTES) {
      const start = Math.max(0, end - BLOCK_BYTES);
      const last = block.subarray(0, readSync(descriptor, block, 0, end - start, start)).findLastIndex(Boolean);
      if (last >= 0) return start + last + 1;
    }
    return 0;
  } finally {
    closeSync(descriptor);
  }
}

/**
 * A power cut can leave a file longer than what was written to it. No such write was acknowledged, and no command ends
 * in a zero. Redis mends a last command that is cut short, but stops at zeros. Answers where the uncut file is kept.
 */
export function cutOffZeros(dir: string): string | undefined {
  const manifest = join(dir, "appendonlydir", "appendonly.aof.manifest");
  if (!existsSync(manifest)) return undefined;
  const name = [...readFileSync(manifest, "utf8").matchAll(/^file (\S+) .*type i\b/gm)].at(-1)?.[1];
  const file = name && join(dir, "appendonlydir", name);
  if (!file || !existsSync(file)) return undefined;
  const length = lengthWithoutZeros(file);
  if (length === statSync(file).size) return undefined;
  const copy = join(dir, `${name}.${Date.now()}.uncut`);
  copyFileSync(file, copy);
  truncateSync(file, length);
  return copy;
}
