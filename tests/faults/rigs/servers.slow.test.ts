import { isOfServices, testFaults } from "../suite.ts";

testFaults("plain", (name) => !isOfServices(name));
