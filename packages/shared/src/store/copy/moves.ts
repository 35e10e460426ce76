import { readFormat } from "../format/format.ts";
import { FORMAT, MOVED, type Store } from "../runtime/index.ts";
import { areOneServer, isInUse, originOf } from "./inventory.ts";
import { Hold, type Moved, movedFrom, Overtaken } from "./marker.ts";

// An installation is open on one server at a time.

export type UndoRefusal = "not-moved" | "not-its-copy" | "copy-in-use";

/** Opens the source of a copy again. The copy is closed first, if it is named. */
export async function undoMove(source: Store, copy?: Store): Promise<UndoRefusal | undefined> {
  const moved: Moved | undefined = await readFormat(source);
  if (moved?.version !== MOVED) return "not-moved";
  const ofCopy = copy && (await readFormat(copy));
  if (copy && (!ofCopy || (await originOf(copy)) !== (await originOf(source)))) return "not-its-copy";
  if (copy && ofCopy && ofCopy.version <= FORMAT) {
    if (await isInUse(copy)) return "copy-in-use";
    await new Hold(copy, ofCopy).replaceWith(movedFrom(copy, ofCopy));
  }
  await new Hold(source, moved).replaceWith(moved.was);
  return undefined;
}

/**
 * For a server that is to get a new store. Answers false if the former one still has the installation. Otherwise that one
 * is closed, so that a change back to it does not find it empty and begin anew.
 */
export async function succeedFormer(store: Store, former: Store): Promise<boolean> {
  if (await areOneServer(former, store)) return true;
  if (!(await readFormat(former))) {
    await new Hold(former, undefined).replaceWith(movedFrom(former, undefined)).catch((error) => {
      if (!(error instanceof Overtaken)) throw error;
    });
  }
  return (await readFormat(former))?.version === MOVED;
}
