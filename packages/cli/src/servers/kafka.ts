import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "@belfry/shared/platform";
import { type Child, launchServer } from "./child.ts";
import { provideKafkaJars } from "./kafka-jars.ts";
import { complaintOf, provide, run, type Toolbox } from "./programs.ts";

export interface KafkaOptions {
  dir: string;
  port: number;
  controllerPort: number;
  /** These override the defaults, which make one KRaft node that starts quickly. */
  properties?: Record<string, string | number>;
  formatArgs?: string[];
}

const CLUSTER_ID = "YmVsZnJ5LWxvY2FsLWthZg";

const LOGGING = `appender.out.type=Console
appender.out.name=out
appender.out.layout.type=PatternLayout
appender.out.layout.pattern=%d %p %m%n
rootLogger.level=warn
rootLogger.appenderRef.out.ref=out
logger.server.name=kafka.server.KafkaRaftServer
logger.server.level=info
`;

export async function startKafka(
  { dir, port, controllerPort, properties, formatArgs = [] }: KafkaOptions,
  tools: Toolbox,
): Promise<Child> {
  const java = await provide("java", tools);
  const jars = await provideKafkaJars(java, tools);
  const all = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.quorum.voters": `1@127.0.0.1:${controllerPort}`,
    "controller.listener.names": "CONTROLLER",
    listeners: `PLAINTEXT://127.0.0.1:${port},CONTROLLER://127.0.0.1:${controllerPort}`,
    // Kafka runs in `dir`: it reads this file as Latin-1, which would garble some paths.
    "log.dirs": "data",
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "group.initial.rebalance.delay.ms": 0,
    "log.cleaner.dedupe.buffer.size": 4 * 1024 * 1024,
    // A broker that was killed cannot register again until its old session has ended.
    "broker.session.timeout.ms": 4000,
    "broker.heartbeat.interval.ms": 500,
    ...properties,
  };
  mkdirSync(dir, { recursive: true });
  writeFileSync(
    join(dir, "server.properties"),
    Object.entries(all)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(""),
  );
  writeFileSync(join(dir, "log4j2.properties"), LOGGING);
  // Belfry sends Kafka few and small messages, so a quick start and a small heap matter more than peak speed.
  const jvm = [
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-Djava.net.preferIPv4Stack=true",
    "-Dlog4j2.configurationFile=log4j2.properties",
    "-cp",
    join(jars, "*"),
  ];

  if (!existsSync(join(dir, "data", "meta.properties"))) {
    const args = [
      ...jvm,
      "kafka.tools.StorageTool",
      "format",
      "-t",
      CLUSTER_ID,
      "-c",
      "server.properties",
      ...formatArgs,
    ];
    await run({ ...tools, cwd: dir }, java, args).catch((error) => {
      tools.signal?.throwIfAborted();
      throw new SetupError(`Kafka could not format ${dir}: ${complaintOf(error)}`);
    });
  }
  const options = {
    command: java,
    args: [...jvm, "kafka.Kafka", "server.properties"],
    cwd: dir,
    logFile: join(dir, "kafka.log"),
  };
  return launchServer("Kafka", options, /Kafka Server started/, tools.signal);
}
