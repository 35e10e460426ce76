// The table `belfry_outbox`, in PostgreSQL.
import { limits } from "@belfry/shared/model";
import pg from "pg";

/** Cut to an id's limit, so that no row is too long for the index. */
const idIn = (task: string): string => `left(${task}::jsonb ->> 'id', ${limits.idBytes})`;

const TABLE = `
  CREATE TABLE IF NOT EXISTS belfry_outbox (
    position bigserial PRIMARY KEY,
    queue text NOT NULL,
    action text NOT NULL DEFAULT 'create',
    task jsonb NOT NULL,
    error text
  );
  CREATE INDEX IF NOT EXISTS belfry_outbox_by_id ON belfry_outbox (${idIn("task")}, position)`;

/**
 * It goes by what is there, and keeps no place, so a row that commits late is read in the next round. Of a queue that is put
 * off, only cancels pass, which may make room. `origin` tells a row from any other that ever has its position.
 */
const NEXT_ROWS = `
  SELECT position::text, queue, action, text AS task, origin FROM (
    SELECT *, sum(octet_length(text)) OVER (ORDER BY position) - octet_length(text) AS bytes_before FROM (
      SELECT position, queue, action, coalesce(task::text, '') AS text,
        concat_ws(' ', current_database(), tableoid, xmin, position) AS origin
      FROM belfry_outbox own
      WHERE error IS NULL AND CASE WHEN queue = ANY ($1) THEN action = 'cancel' AND NOT EXISTS (
        SELECT FROM belfry_outbox earlier
        WHERE error IS NULL AND queue = own.queue AND position < own.position AND ${idIn("task")} = ${idIn("own.task")}
      ) ELSE true END
      ORDER BY position LIMIT ${limits.batchTasks}
    ) first_rows
  ) sized WHERE bytes_before < ${limits.requestBytes / 4} ORDER BY sized.position`;

/** A relay that is frozen or cut off for this long loses its turn. It is longer than a round can wait for Belfry. */
const TURN_MS = 30_000;
const ANSWER_WITHIN_MS = 10_000;
/** Beside the table's own number, it names the lock. */
const LOCK = 0x62656c66;
const MOST_COUNTED = 100_000;

export interface Row {
  position: string;
  queue: string;
  action: string;
  /** As JSON text. */
  task: string;
  origin: string;
}

/** What became of some rows. The others stay for a later round. */
export interface Settled {
  sent: Row[];
  refused: [row: Row, error: string][];
}

export class Outbox {
  readonly #pool: pg.Pool;

  constructor(url: string) {
    this.#pool = new pg.Pool({
      connectionString: url,
      max: 2,
      application_name: "belfry relay",
      connectionTimeoutMillis: ANSWER_WITHIN_MS,
      query_timeout: ANSWER_WITHIN_MS,
    });
    // The next query reports a lost connection.
    const ignore = (): void => undefined;
    this.#pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  }

  async install(): Promise<void> {
    await this.#pool.query(TABLE);
  }

  /** Relays take turns, which keeps the rows' order. Answers whether it had the turn, and any rows. */
  async round(putOff: string[], send: (rows: Row[]) => Promise<Settled>): Promise<boolean> {
    const client = await this.#pool.connect();
    try {
      await client.query(
        `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = ${TURN_MS};
          SET LOCAL statement_timeout = ${ANSWER_WITHIN_MS}`,
      );
      const turn = await client.query(
        `SELECT pg_try_advisory_xact_lock(${LOCK}, 'belfry_outbox'::regclass::oid::int) AS own`,
      );
      const rows = turn.rows[0].own ? (await client.query<Row>(NEXT_ROWS, [putOff])).rows : [];
      if (rows.length > 0) await settle(client, await send(rows));
      await client.query("COMMIT");
      client.release();
      return rows.length > 0;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  /** Each up to a bound. */
  async count(): Promise<{ waiting: number; refused: number }> {
    const counted = (condition: string): string =>
      `(SELECT count(*)::int FROM (SELECT FROM belfry_outbox WHERE error ${condition} LIMIT ${MOST_COUNTED}) some_rows)`;
    return (await this.#pool.query(`SELECT ${counted("IS NULL")} AS waiting, ${counted("IS NOT NULL")} AS refused`))
      .rows[0];
  }

  close(): Promise<void> {
    return this.#pool.end();
  }
}

async function settle(client: pg.PoolClient, { sent, refused }: Settled): Promise<void> {
  await client.query("DELETE FROM belfry_outbox WHERE position = ANY ($1)", [sent.map(({ position }) => position)]);
  if (refused.length === 0) return;
  await client.query(
    `UPDATE belfry_outbox SET error = why FROM unnest($1::bigint[], $2::text[]) AS refused (at, why) WHERE position = at`,
    // No text of PostgreSQL's can hold a NUL.
    [refused.map(([{ position }]) => position), refused.map(([, error]) => error.replaceAll("\0", "\\0"))],
  );
}
