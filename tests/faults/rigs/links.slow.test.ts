import { testFaults } from "../suite.ts";

testFaults("proxied");
