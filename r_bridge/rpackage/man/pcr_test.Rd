\name{pcr_test}
\alias{pcr_test}
\alias{hierarchical_test}
\title{Test Given Clusters}
\description{
\code{pcr_test} tests whether the first principal components of each cluster explain the response.
\code{hierarchical_test} tests nested clusters from the largest down, and reports the smallest significant ones. The
clusters must have been chosen without this response.
}
\usage{
pcr_test(X, y = NULL, clusters, family = NULL, alpha = 0.05, ..., data = NULL)

hierarchical_test(X, y = NULL, clusters, family = NULL, alpha = 0.05, ...,
  data = NULL)
}
\arguments{
\item{X, y, family, data}{As in \code{\link{cluster_significance}}.}
\item{clusters}{A label for each variable, or a list of names or of positions. \code{hierarchical_test} also takes an
  \code{hclust} object.}
\item{alpha}{The level, after adjustment for the number of clusters.}
\item{\dots}{Any other argument of the Python function: \code{n_components}, \code{test}, \code{robust}, those about
  the rows in \link{clusterinf-data}, \code{joint} for \code{pcr_test}, and \code{method} (\code{"fwer"} or
  \code{"fdr"}) for \code{hierarchical_test}.}
}
\value{
A plain list of class \code{"clusterinf_tests"}, with the significant \code{clusters}, a \code{table}, and
\code{estimates} or \code{nodes}. The \link[=clusterinf-methods]{usual methods} apply.
}
\examples{
parts <- list(engine = c("cyl", "disp", "hp"), weight = "wt", gearing = c("drat", "gear"))
pcr_test(mpg ~ ., mtcars, clusters = parts)
hierarchical_test(mpg ~ ., mtcars, clusters = cluster_variables(mtcars[-1]))$clusters
}
