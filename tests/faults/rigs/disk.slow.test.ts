import { isOfKills, testFaults } from "../suite.ts";

testFaults("disk", (name) => !isOfKills(name));
