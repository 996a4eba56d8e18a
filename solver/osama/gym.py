"""Osama as a Gymnasium environment: `gymnasium.make("osama.gym:Osama-v0")`. It needs the extra `gym`."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

import osama
from osama.engine.compiled_game import DEAL_ON, PLAYING, STALLED, WON
from osama.engine.many_games import OUTCOME, ManyGames
from osama.engine.plain_game import PlainGame
from osama.engine.seeds import check_seed
from osama.engine.views import actions_in, check_actions
from osama.errors import IllegalError, MalformedError
from osama.game.cards import TEN, Card, values_of
from osama.game.defaults import MAX_PASSES, MAX_SEED
from osama.game.position import Choice

Observation = dict[str, NDArray[np.int8]]

_MOST_OF_A_VALUE = 18
_UNSEEDED = -1


class OsamaEnv(gymnasium.Env[Observation, Any]):
    """One episode is a first pass, or a `whole_game`. A win is worth 1.

    Actions 0 to 3 are RRR, LRR, LLR and LLL, and 4 deals on; so does a move that is not on offer.
    Anything else raises IllegalError.
    `reset(seed=S)` begins game 1 of `osama compare --seed S`, and each later `reset()` the next game.
    It can be copied or pickled at any point, and the copy goes on as it would.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["ansi"], "render_fps": 1}  # type: ignore[misc]

    def __init__(
        self,
        rules: osama.Rules = osama.STANDARD,
        whole_game: bool = False,
        sees: int = 0,
        max_passes: int = MAX_PASSES,
        render_mode: str | None = None,
    ) -> None:
        self._rules, self._sees, self.render_mode = rules, sees, render_mode
        self._whole_game, self._max_passes = whole_game, max_passes if whole_game else 1
        self._seed: int | None = None
        self._number, size = 0, len(rules.deck)
        self._game: PlainGame | None = None
        self._choices: tuple[Choice, ...] = ()  # in this episode
        self.action_space = spaces.Discrete(DEAL_ON + 1)
        shapes = {"lineup": (TEN, size), "unseen": (_MOST_OF_A_VALUE, TEN + 1), "pass_number": (127, 1)}
        shapes |= {"upcoming": (TEN, sees)} if sees else {}
        boxes = {name: spaces.Box(0, most, (length,), np.int8) for name, (most, length) in shapes.items()}
        self.observation_space = spaces.Dict({**boxes, "action_mask": spaces.MultiBinary(DEAL_ON + 1)})  # type: ignore[assignment]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options={"game": I}` begins game I of the seed."""
        game = _game_in(options)
        super().reset(seed=seed)
        if seed is not None or self._seed is None:
            self._seed, self._number = int(self.np_random.integers(MAX_SEED)) if seed is None else seed, 0
        self._number = game or self._number + 1
        self._choices = ()
        self._game = self._replayed(self._seed)
        observation = self._observation()
        return observation, {"action_mask": observation["action_mask"].copy()}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        game, action = self._episode(), _one_action(action)
        if game.view:
            choice = _choice(game.view, action)
            game.choose(choice)
            self._choices += (choice,)
        truncated = self._whole_game and game.outcome == STALLED
        terminated = not game.view and not truncated
        observation = self._observation()
        info = {"action_mask": observation["action_mask"].copy()}
        return observation, float(game.outcome == WON), terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal."""
        return self._observation()["action_mask"] > 0

    def render(self) -> Any:
        view = self._episode().view
        text = f"{osama.spell(map(Card, view.lineup))} ({view.stock_size} to come)" if view else "The episode is over."
        return text if self.render_mode else None

    def __getstate__(self) -> dict[str, Any]:
        """A game in play is a generator, which cannot be copied. Its choices are enough to play it again."""
        generator = deepcopy(self.np_random)  # which picks the seed, if `reset` is given none
        return vars(self) | {"_game": None, "_np_random": generator}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._seed is not None:
            self._game = self._replayed(self._seed)

    def _replayed(self, seed: int) -> PlainGame:
        """This episode's game, after the choices made so far."""
        deal = osama.RandomDeals(self._number, seed, self._rules).deal(self._number)
        game = PlainGame(values_of(deal.cards), self._rules, seed, self._number, self._max_passes, self._sees)
        for choice in self._choices:
            game.choose(choice)
        return game

    def _episode(self) -> PlainGame:
        if self._game is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._game

    def _observation(self) -> Observation:
        game = self._episode()
        over = osama.View((), (), (), game.pass_number, self._rules, osama.Rng())
        return observation_of(game.view or over, self._sees)


class OsamaVectorEnv(VectorEnv[Observation, Any, Any]):
    """Many environments in one, stepped by compiled code. It gives what as many `OsamaEnv`s would, side by side.

    `reset(seed=S)` gives environment i the seed S + i. One whose episode has ended is reset by its next step.
    """

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # type: ignore[misc]

    def __init__(
        self,
        num_envs: int = 1,
        rules: osama.Rules = osama.STANDARD,
        whole_game: bool = False,
        sees: int = 0,
        max_passes: int = MAX_PASSES,
        render_mode: None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        if autoreset_mode not in (AutoresetMode.NEXT_STEP, AutoresetMode.NEXT_STEP.value):
            raise ValueError(
                "these environments reset on the next step; for another autoreset_mode, make them with"
                ' vectorization_mode="sync" and vector_kwargs={"autoreset_mode": ...}'
            )
        if max_episode_steps is not None and max_episode_steps < 1:
            raise ValueError("max_episode_steps must be at least 1")
        one = OsamaEnv(rules, whole_game, sees, max_passes)
        self.num_envs, self._whole_game, self._sees = num_envs, whole_game, sees
        self.single_observation_space, self.single_action_space = one.observation_space, one.action_space
        self.observation_space = batch_space(one.observation_space, num_envs)
        self.action_space = batch_space(one.action_space, num_envs)
        self._games = ManyGames(num_envs, rules, max_passes if whole_game else 1, sees)
        self._seats = np.arange(num_envs)
        self._seeds, self._numbers = np.full(num_envs, _UNSEEDED), np.zeros(num_envs, np.int64)
        self._has_ended = np.zeros(num_envs, bool)
        self._steps, self._max_steps = np.zeros(num_envs, np.int64), max_episode_steps or np.inf

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options` may have a `reset_mask` of the environments to reset, and a `game` for them to begin."""
        options, game = options or {}, _game_in(options)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        seeds = [None] * self.num_envs if seed is None else seed
        if len(seeds) != self.num_envs:
            raise ValueError(f"give one seed, or a list of {self.num_envs}")
        seats = self._seats[options.get("reset_mask", slice(None))]
        for seat in seats.tolist():
            if (given := seeds[seat]) is not None or self._seeds[seat] == _UNSEEDED:
                self._seeds[seat] = self.np_random.integers(MAX_SEED) if given is None else check_seed(given)
                self._numbers[seat] = 0
        if game:
            self._numbers[seats] = game - 1
        self._begin_next_games(seats)
        observation, info = self._observed()
        info["_action_mask"] = np.isin(self._seats, seats)  # Gymnasium has infos only from those that were reset
        info["action_mask"][~info["_action_mask"]] = 0
        return observation, info

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        if self._seeds.min() == _UNSEEDED:
            raise gymnasium.error.ResetNeeded("call reset() first")
        actions = check_actions(actions).ravel()
        if len(actions) != self.num_envs:
            raise IllegalError(f"give an action for each of the {self.num_envs} environments, not {len(actions)}")
        self._games.act(self._seats, actions)
        self._steps += 1
        has_stepped = ~self._has_ended
        self._begin_next_games(np.flatnonzero(self._has_ended))
        outcomes = self._games.turns[:, OUTCOME]
        is_over = has_stepped & (outcomes != PLAYING)
        has_stalled = is_over & (outcomes == STALLED) & self._whole_game
        terminated, truncated = is_over & ~has_stalled, has_stalled | (self._steps >= self._max_steps)
        self._has_ended = terminated | truncated
        observation, info = self._observed()
        rewards = (is_over & (outcomes == WON)).astype(np.float64)
        return observation, rewards, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal, in a row for each environment."""
        return self._observed()[0]["action_mask"] > 0

    def call(self, name: str) -> tuple[NDArray[np.bool_], ...]:
        """`call("action_masks")` gives each environment's mask, as it does in Gymnasium's own vector environments."""
        if name != "action_masks":
            raise AttributeError(f'to call {name!r} on each environment, make them with vectorization_mode="sync"')
        return tuple(self.action_masks())

    def _begin_next_games(self, seats: NDArray[np.int64]) -> None:
        self._numbers[seats] += 1
        self._games.begin(seats, self._seeds[seats], self._numbers[seats])
        self._has_ended[seats], self._steps[seats] = False, 0

    def _observed(self) -> tuple[Observation, dict[str, Any]]:
        games = self._games
        games.positions[games.turns[:, OUTCOME] != PLAYING] = 0  # a game that is over shows an empty table
        observation = observations_of(games.views(self._seats), self._sees)
        return observation, {"action_mask": observation["action_mask"].copy(), "_action_mask": self._seats >= 0}


def _game_in(options: dict[str, Any] | None) -> int | None:
    """The number of the game that a reset asks for, if any."""
    if (game := (options or {}).get("game")) is None:
        return None
    if isinstance(game, bool) or not isinstance(game, int | np.integer) or not 1 <= game < MAX_SEED:
        raise MalformedError(f"a game is a whole number from 1 to {MAX_SEED - 1}, not {game!r}")
    return int(game)


def observations_of(views: osama.Views, sees: int = 0) -> Observation:
    """Views as the vector environment shows them."""
    observation = {
        "action_mask": views.action_mask,
        "lineup": views.lineup,
        "pass_number": np.minimum(views.pass_number, 127)[:, None],
        "unseen": views.unseen,
    }
    if sees:
        observation["upcoming"] = np.pad(views.upcoming, [(0, 0), (0, sees)])[:, :sees]
    return {name: array.astype(np.int8) for name, array in observation.items()}


def as_batched_strategy(policy: Callable[[Observation], Any], sees: int = 0) -> Callable[[osama.Views], Any]:
    """A batched strategy that plays as a policy, from many observations to their actions, would in the environment."""

    def strategy(views: osama.Views) -> Any:
        actions = check_actions(actions_in(policy(observations_of(views, sees)), len(views)))
        return np.where(views.action_mask[np.arange(len(views)), actions], actions, DEAL_ON)

    strategy.__name__, strategy.__module__ = getattr(policy, "__name__", "policy"), policy.__module__
    return osama.sees(sees)(osama.batched(strategy))


def observation_of(view: osama.View, sees: int = 0) -> Observation:
    """A view as arrays of fixed sizes, filled out with zeros."""

    def padded(numbers: Any, size: int) -> NDArray[np.int8]:
        return np.array([*numbers, *[0] * (size - len(numbers))], np.int8)

    return {
        "lineup": padded(view.lineup, len(view.rules.deck)),
        "unseen": padded(view.unseen, TEN + 1),
        "pass_number": padded([min(view.pass_number, 127)], 1),
        **({"upcoming": padded(view.upcoming, sees)} if sees else {}),
        "action_mask": padded([*(move in view.moves for move in osama.Move), True], DEAL_ON + 1),
    }


def as_strategy(policy: Callable[[Observation], Any], sees: int = 0) -> Callable[[osama.View], osama.Move | None]:
    """A strategy for `compare` that plays as a policy, from an observation to an action, would in the environment."""

    @osama.sees(sees)
    def strategy(view: osama.View) -> osama.Move | None:
        return _choice(view, _one_action(policy(observation_of(view, sees))))

    strategy.__name__, strategy.__module__ = getattr(policy, "__name__", "policy"), policy.__module__
    return strategy


def _one_action(action: Any) -> int:
    """As `check_actions`, but quicker for one."""
    number = np.asarray(action)
    if number.size != 1 or number.item() not in range(DEAL_ON + 1):
        raise IllegalError(f"an action is a whole number from 0 to {DEAL_ON}, not {action!r:.60}")
    return int(number.item())


def _choice(view: osama.View, action: int) -> osama.Move | None:
    return next((move for move in view.moves if move == action), None)


# Without its two checking wrappers, which would hide `action_masks`, `gymnasium.make` returns the environment itself.
gymnasium.register(
    "Osama-v0",
    entry_point="osama.gym:OsamaEnv",
    vector_entry_point="osama.gym:OsamaVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
