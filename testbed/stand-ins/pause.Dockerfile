FROM belfry-stand-in
ENTRYPOINT ["sh", "-c", "trap exit TERM; sleep infinity & wait"]
