FROM belfry-stand-in
COPY node /opt/node
ENV PATH=/opt/node/bin:/usr/sbin:/usr/bin:/sbin:/bin
# conda's build would look for it where it was installed.
ENV OPENSSL_CONF=/dev/null
# For the downloads of Belfry's build.
ENV NODE_EXTRA_CA_CERTS=/opt/node/authorities.pem NPM_CONFIG_USERCONFIG=/opt/node/npmrc
