import { isOfServices, testFaults } from "../suite.ts";

testFaults("plain", isOfServices);
