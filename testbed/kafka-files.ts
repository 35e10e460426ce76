// Prints the path of Java, and that of the folder with Kafka's jars.
import { provideKafkaJars } from "@belfry/cli/servers/kafka-jars";
import { provide } from "@belfry/cli/servers/programs";
import { tools } from "@belfry/tests/servers";

const java = await provide("java", tools);
console.log(`${java}\n${await provideKafkaJars(java, tools)}`);
