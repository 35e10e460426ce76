import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SetupError } from "@belfry/shared/platform";
import { complaintOf, provide, run, type Toolbox } from "./programs.ts";

export const KAFKA_VERSION = "4.1.1";

const ARTIFACTS = [
  ["org.apache.kafka", "kafka_2.13", KAFKA_VERSION],
  // Kafka logs through slf4j 1.7, and its Maven artifact leaves out the logger.
  ["org.apache.logging.log4j", "log4j-slf4j-impl", "2.25.5"],
  ["org.apache.logging.log4j", "log4j-core", "2.25.5"],
];

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>belfry</groupId><artifactId>kafka</artifactId><version>1</version>
  <dependencies>
${ARTIFACTS.map(([group, name, version]) => `    <dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version></dependency>`).join("\n")}
  </dependencies>
</project>
`;

/** The folder of Kafka's own jars, fetched from Maven Central the first time. No package manager has Kafka everywhere. */
export async function provideKafkaJars(java: string, tools: Toolbox): Promise<string> {
  const jars = join(tools.cacheDir, `kafka-${KAFKA_VERSION}`);
  if (existsSync(jars)) return jars;
  const maven = await provide("mvn", tools);
  tools.say(`Fetching Kafka ${KAFKA_VERSION} with Maven. This happens once.`);
  mkdirSync(tools.cacheDir, { recursive: true });
  // Moved into place only when whole, so that an interrupted download is never mistaken for a finished one.
  const work = mkdtempSync(`${jars}.partial-`);
  try {
    writeFileSync(join(work, "pom.xml"), POM);
    const home = dirname(dirname(realpathSync(java)));
    const args = [
      "-B",
      "-q",
      "-f",
      join(work, "pom.xml"),
      "dependency:copy-dependencies",
      `-DoutputDirectory=${join(work, "jars")}`,
    ];
    // On macOS, /usr/bin/java is only a launcher, and Maven finds the real one itself.
    await run(tools, maven, args, existsSync(join(home, "release")) ? { JAVA_HOME: home } : {});
    if (!existsSync(jars)) renameSync(join(work, "jars"), jars);
    return jars;
  } catch (error) {
    tools.signal?.throwIfAborted();
    throw new SetupError(
      `Maven could not fetch Kafka: ${complaintOf(error)}. Without Maven, put the jars from libs/ of Kafka ${KAFKA_VERSION} in ${jars}.`,
    );
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
