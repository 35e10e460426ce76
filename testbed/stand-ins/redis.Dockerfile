FROM belfry-stand-in
COPY redis /opt/redis
# The official image is built with protected mode off.
RUN ln -s /opt/redis/bin/redis-cli /usr/local/bin/ && \
  printf '#!/bin/sh\nexec /opt/redis/bin/redis-server "$@" --protected-mode no\n' >/usr/local/bin/redis-server && \
  chmod 755 /usr/local/bin/redis-server
WORKDIR /data
CMD ["redis-server"]
