"""A real-time physics sandbox for prototyping games. The module `api` lists its public names.

They are imported on first use. So the program in `__main__` can prepare for Ctrl+C before the slow imports begin.
"""

TYPE_CHECKING = False  # Type checkers take this name to be true. Importing it from `typing` would take time.
if TYPE_CHECKING:
    from sandbox.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        import sandbox.api as api

        globals().update({public: getattr(api, public) for public in api.__all__}, __all__=api.__all__)
        if name not in globals():
            raise AttributeError(f"module 'sandbox' has no attribute '{name}'")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
