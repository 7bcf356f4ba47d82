# Plug-in replicates and one check, by DHARMa or by a loop of lm() fits. Prints JSON.
# Usage: Rscript plug_in.R DATA.csv FORMULA FAMILY dharma|loop
suppressMessages(library(DHARMa))
args <- commandArgs(trailingOnly = TRUE)
d <- read.csv(args[1])
f <- as.formula(args[2])

dharma <- function() {
  fit <- switch(args[3], gaussian = lm(f, d), gamma = glm(f, Gamma("log"), d),
                negative_binomial = MASS::glm.nb(f, d), glm(f, args[3], d))
  test <- testDispersion(simulateResiduals(fit, n = 4000), plot = FALSE)
  list(estimate = coef(fit), p = test$p.value)
}

loop <- function() {
  fit <- lm(f, d)
  again <- d
  spreads <- replicate(4000, {
    again$y <- rnorm(nrow(d), fitted(fit), sigma(fit))
    sd(resid(lm(f, again)))
  })
  list(estimate = coef(fit), p = mean(spreads >= sd(resid(fit))))
}

# The first run of a quick case pays for loading code, so the second is the one that counts.
work <- match.fun(args[4])
seconds <- system.time(result <- work())[["elapsed"]]
if (seconds < 1) seconds <- system.time(result <- work())[["elapsed"]]
cat(jsonlite::toJSON(c(result, seconds = seconds), auto_unbox = TRUE, digits = NA))
