import { expect, test } from "vitest";
import { isPublic } from "./addresses.ts";

const words = (text) => text.trim().split(/\s+/);

test("ordinary addresses are public, up to the edges of what is set aside", () => {
  const addresses = words(`
    1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 172.15.255.255 172.32.0.0
    192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255
    2606:4700::1111 2a00:1450::1 ::ffff:8.8.8.8 64:ff9b::808:808`);
  expect(addresses.filter((address) => !isPublic(address))).toEqual([]);
});

const SET_ASIDE = {
  "this machine": "127.0.0.1 127.255.255.254 0.0.0.0 0.1.2.3 :: ::1",
  "private networks":
    "10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.1 100.64.0.0 100.127.255.255 fc00::1 fdff::1 fec0::1",
  "link-local and metadata": "169.254.0.1 fe80::1 168.63.129.16 192.0.0.192 100.100.100.200",
  "documentation and testing":
    "192.0.2.1 198.51.100.1 203.0.113.1 198.18.0.0 198.19.255.255 2001:db8::1 3fff::1 2001:2::1",
  "multicast and reserved": "224.0.0.1 240.0.0.1 255.255.255.255 ff02::1 100::1 4000::1",
  "private ones inside IPv6":
    "::ffff:10.0.0.1 ::ffff:7f00:1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::808:808 ::ffff:0:a00:1",
  tunnels: "2002:a00:1:: 2002:808:808:: 2001::1 192.88.99.1",
};

test.each(Object.entries(SET_ASIDE))("what is set aside is not public: %s", (_, addresses) => {
  expect(words(addresses).filter(isPublic)).toEqual([]);
});
